# Stands in for the `sidekiq` command, which needs gems that are installed into the system.

require "sidekiq/cli"

Sidekiq::CLI.instance.parse
Sidekiq::CLI.instance.run
