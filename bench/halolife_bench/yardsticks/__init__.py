"""Small C programs that speed is measured against, compiled for this processor when needed."""
