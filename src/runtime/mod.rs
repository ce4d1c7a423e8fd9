//! Safe ownership of contexts, streams, events, memory and launches.
