//! TFRecord: checksummed records, one after another.
