"""A trail is one visitor's requests on one day. Read whole, it shows what no single line does."""
