"""The syntax, builders and verifiers of affine's ops."""
