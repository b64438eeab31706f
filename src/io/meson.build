io_sources = files(
  # Reading

  # Writing
)
