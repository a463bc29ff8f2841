"""The engines that turn the tasks and notices of every subject into Home and mail."""
