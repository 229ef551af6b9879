# The same job, fetched by GitLab's gem, which keeps it in a list of the worker's own while it runs.

require "sidekiq-reliable-fetch"
require_relative "../sidekiq/app"

Sidekiq.configure_server { |config| Sidekiq::ReliableFetch.setup_reliable_fetch!(config) }
