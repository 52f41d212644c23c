"""Making the checks that `policy.checks` calls for."""
