"""The preprocessing that both engines share: faces, landmarks and regions."""
