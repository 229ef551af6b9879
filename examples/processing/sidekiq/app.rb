# A Sidekiq job with the default settings. Sidekiq reads REDIS_URL itself.

require "net/http"

# Otherwise this version of the redis gem prints a warning for each job.
Redis.silence_deprecations = true

class Handle
  include Sidekiq::Worker

  def perform(text)
    Net::HTTP.post(URI(ENV["HANDLER"]), text, "Content-Type" => "text/plain").value
  end
end
