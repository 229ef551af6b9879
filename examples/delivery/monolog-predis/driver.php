<?php
// Logs each line through Monolog's RedisHandler on Predis, which throws for every error reply.

require 'Monolog/autoload.php';
require 'Predis/autoload.php';

$logger = new Monolog\Logger('app', [new Monolog\Handler\RedisHandler(new Predis\Client($argv[1]), 'events')]);
while ($line = trim((string) fgets(STDIN))) {
    try {
        $logger->info($line);
        echo "ack $line\n";
    } catch (Exception $error) {
        echo "nack $line {$error->getMessage()}\n";
    }
}
