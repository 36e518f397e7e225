"""A function for each command. This is where heavy libraries load: late, once a call is known to need them."""
