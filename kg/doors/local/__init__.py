"""The socket through which every local process reaches a data directory's one owner."""
