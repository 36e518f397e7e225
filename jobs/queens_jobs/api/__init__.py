"""The Python functions behind the commands.

Heavy libraries are imported inside these functions, so a call loads only the libraries that it needs.
"""
