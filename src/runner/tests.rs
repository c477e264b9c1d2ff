//! Whole runs against simulated endpoints, on a paused clock.
