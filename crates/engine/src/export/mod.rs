//! Writes query results in the forms that other tools read.
