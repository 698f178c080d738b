"""Search: trying many strategies on one program, and keeping the result of lowest cost."""
