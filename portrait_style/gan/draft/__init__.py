"""A photo reduced to what the generator has learned to ink: flat colours and soft lines."""
