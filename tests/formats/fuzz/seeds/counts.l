! "g" (cells 5 length 3 width 3)
1k1h@!
.O
2.O
2
3O
