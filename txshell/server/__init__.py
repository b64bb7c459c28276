"""The local engine on the network, for real clients."""
