"""The public models. Each is a shell that stores its arguments and builds a learner."""
