"""Many agents at once: merges, sibling working trees and the upstream."""
