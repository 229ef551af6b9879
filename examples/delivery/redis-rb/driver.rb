# Adds each line to a stream with the redis gem, with the default settings.

require "redis"

redis = Redis.new(url: ARGV[0])
$stdout.sync = true
$stdin.each_line(chomp: true) do |line|
  redis.xadd("events", {text: line})
  puts "ack #{line}"
rescue => error
  puts "nack #{line} #{error.inspect}"
end
