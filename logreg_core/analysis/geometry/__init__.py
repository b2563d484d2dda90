"""What the charts draw: cuts through a model, and the cost over two parameters."""
