"""How the shipped networks are made. The product never imports this package."""
