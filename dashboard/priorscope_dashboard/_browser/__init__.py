"""Small components with a half that runs in the browser."""
