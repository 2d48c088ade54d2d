"""Each strategy's distinguishing features, profile, name and place on a map."""
