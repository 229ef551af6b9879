<?php
// Sends each line through Symfony Messenger's Redis transport, and makes a new transport after any error.

require 'Symfony/Component/Messenger/autoload.php';
require 'Symfony/Component/Messenger/Bridge/Redis/autoload.php';

use Symfony\Component\Messenger\Bridge\Redis\Transport\{Connection, RedisTransport};
use Symfony\Component\Messenger\Envelope;

$options = ['delete_after_ack' => true, 'timeout' => 2, 'read_timeout' => 2];
while ($line = trim((string) fgets(STDIN))) {
    try {
        $transport ??= new RedisTransport(Connection::fromDsn($argv[1], $options));
        $transport->send(new Envelope((object) ['text' => $line]));
        echo "ack $line\n";
    } catch (Exception $error) {
        $transport = null;
        echo "nack $line {$error->getMessage()}\n";
    }
}
