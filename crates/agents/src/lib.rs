//! Other tools' folders and configuration. It never knows the database.
