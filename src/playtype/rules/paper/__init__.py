"""The method of Cowley et al. (2012): rules from the best of many trees."""
