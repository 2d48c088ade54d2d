"""Decision trees and the other learners of Cowley et al."""
