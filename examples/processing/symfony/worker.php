<?php
// Symfony Messenger's worker, with what the framework gives `messenger:consume` by default: three retries, and a stop on SIGTERM.

require 'Symfony/Component/EventDispatcher/autoload.php';
require 'Symfony/Component/Messenger/autoload.php';
require 'Symfony/Contracts/Service/autoload.php';

use Psr\Container\ContainerInterface;
use Symfony\Component\EventDispatcher\EventDispatcher;
use Symfony\Component\Messenger\Bridge\Redis\Transport\{Connection, RedisTransport};
use Symfony\Component\Messenger\EventListener\{DispatchPcntlSignalListener, SendFailedMessageForRetryListener, StopWorkerOnSigtermSignalListener};
use Symfony\Component\Messenger\Handler\HandlersLocator;
use Symfony\Component\Messenger\Middleware\HandleMessageMiddleware;
use Symfony\Component\Messenger\Retry\MultiplierRetryStrategy;
use Symfony\Component\Messenger\{MessageBus, Worker};
use Symfony\Contracts\Service\ServiceLocatorTrait;

function handle(stdClass $message): void
{
    $request = ['method' => 'POST', 'header' => 'Content-Type: text/plain', 'content' => $message->text];
    if (false === file_get_contents(getenv('HANDLER'), false, stream_context_create(['http' => $request]))) {
        throw new RuntimeException('the handler failed');
    }
}

function for_the_transport(object $service): ContainerInterface
{
    return new class(['events' => fn () => $service]) implements ContainerInterface {
        use ServiceLocatorTrait;
    };
}

$options = ['delete_after_ack' => true];
if (isset($argv[2])) {
    $options['consumer'] = $argv[2];
}
$transport = new RedisTransport(Connection::fromDsn($argv[1], $options));
$bus = new MessageBus([new HandleMessageMiddleware(new HandlersLocator([stdClass::class => ['handle']]))]);

$retries = new MultiplierRetryStrategy(3, 1000, 2);
$listeners = new EventDispatcher();
$listeners->addSubscriber(new SendFailedMessageForRetryListener(for_the_transport($transport), for_the_transport($retries)));
$listeners->addSubscriber(new DispatchPcntlSignalListener());
$listeners->addSubscriber(new StopWorkerOnSigtermSignalListener());

(new Worker(['events' => $transport], $bus, $listeners))->run();
