# Written by make generate.
