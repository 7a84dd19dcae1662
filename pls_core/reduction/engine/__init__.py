"""What runs the textbook loops quickly: buffers, routes and batches of fits."""
