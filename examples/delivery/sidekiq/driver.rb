# Pushes each line as a Sidekiq job, with the default settings. No worker takes them.
# Usage: driver.rb URL [SENTINELS [REPLICAS]]. With REPLICAS, a job is acknowledged only once that many replicas have it.

require "sidekiq"

# Otherwise this version of the redis gem prints a warning for each job.
Redis.silence_deprecations = true

url, nodes, replicas = ARGV
sentinels = nodes&.split(",")&.map do |node|
  host, port = node.split(":")
  {host: host, port: port}
end
Sidekiq.redis = {url: url, sentinels: sentinels}.compact

def wait_for_replicas(redis, wanted)
  # WAIT covers only the writes of its own connection, so it must not be sent again on a new one.
  copies = redis.without_reconnect { redis.wait(wanted, 1000) }
  raise "only #{copies} replicas have the job" if copies < wanted
end

$stdout.sync = true
$stdin.each_line(chomp: true) do |line|
  # Within this block the pool gives the push the same connection.
  Sidekiq.redis_pool.with do |redis|
    Sidekiq::Client.push("class" => "Handle", "args" => [line])
    wait_for_replicas(redis, Integer(replicas)) if replicas
  end
  puts "ack #{line}"
rescue => error
  puts "nack #{line} #{error.inspect}"
end
