"""The sizes past which input is refused. docs/limits.md lists them for users."""

DIGITS = 10_000  # in a number that is read from text
TREE_LEVELS = 32_000  # a pattern, or a HashLife step, spans at most 2^TREE_LEVELS
FILE_BYTES = 2 << 30  # after unpacking
FLAT_SPAN = 1 << 60  # width or height of a pattern stored without a quadtree
FLAT_LEAVES = 1 << 24  # its non-empty 32x32 squares
BOARD_CELLS = 1 << 36  # in a board that is stored whole
ARRAY_CELLS = 1 << 33  # in an array of one byte a cell
LISTED_CELLS = 1 << 28  # in a list of coordinates
RULE_LENGTH = 2_000  # characters
RULE_FILE_BYTES = 64 << 20
TABLE_CASES = 2_000_000  # transitions of a @TABLE, with its variables and symmetries expanded
TABLE_WORDS = 1 << 26  # of working memory, to turn them into a decision diagram
CIRCUIT_GATES = 300_000
ANALYSED_CELLS = 1 << 23  # in a pattern that is identified, split or searched
FOUND_SIDE = 1000  # of the pattern that is searched for
PICTURE_SIDE, PICTURE_PIXELS = 16384, 1 << 27
FILM_FRAMES = 100_000
GIF_PIXELS = 1 << 30  # over all its frames, which are in memory together
APPLET_CELLS = 1 << 26  # in the bounding box
