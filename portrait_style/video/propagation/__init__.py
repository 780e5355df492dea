"""Painted keyframes, spread over a clip. After Jamriška et al. 2019, "Stylizing Video by Example"."""
