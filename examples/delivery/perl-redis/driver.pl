# Pushes each line to a list with Perl's Redis module. It tries to connect again for 2 s: by default it never does.
# Usage: driver.pl ADDRESS PASSWORD DATABASE

use strict;
use warnings;
use Redis;

my ($address, $password, $database) = @ARGV;
my $redis = Redis->new(server => $address, password => $password, reconnect => 2, every => 100_000);
$redis->select($database);

$| = 1;
while (my $line = <STDIN>) {
    chomp $line;
    if (eval { $redis->rpush('events', $line); 1 }) {
        print "ack $line\n";
    } else {
        print "nack $line $@\n";
    }
}
