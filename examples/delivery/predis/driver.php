<?php
// Pushes each line to a list with Predis, with the default settings.

require 'Predis/Autoloader.php';
Predis\Autoloader::register();

$client = new Predis\Client($argv[1]);
while ($line = trim((string) fgets(STDIN))) {
    try {
        $client->rpush('events', [$line]);
        echo "ack $line\n";
    } catch (Exception $error) {
        echo "nack $line {$error->getMessage()}\n";
    }
}
