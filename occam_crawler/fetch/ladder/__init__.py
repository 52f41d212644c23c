"""Moving a URL up the ladder: the controller, and the state that it keeps."""
