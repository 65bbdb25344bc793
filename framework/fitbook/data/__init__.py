"""Reading files, column types and roles, and the time grid."""
