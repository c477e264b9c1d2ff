//! The simulator: an endpoint with planted limits. It never imports `provider`.
