# One confirmed statement per line. Add to the end; never change or delete a line.
# By hand, a line of text is enough:
#   - "The gateway caps a page at 500 rows"
#
# shiftkit log
# prettier-ignore
