<?php
// Logs each line through Monolog's RedisHandler, on one phpredis connection with the default settings.
// Usage: driver.php HOST PORT PASSWORD DATABASE

require 'Monolog/autoload.php';

[, $host, $port, $password, $database] = $argv;
$redis = new Redis();
$redis->connect($host, (int) $port);
$redis->auth($password);
$redis->select((int) $database);

$logger = new Monolog\Logger('app', [new Monolog\Handler\RedisHandler($redis, 'events')]);
while ($line = trim((string) fgets(STDIN))) {
    try {
        $logger->info($line);
        echo "ack $line\n";
    } catch (Exception $error) {
        echo "nack $line {$error->getMessage()}\n";
    }
}
