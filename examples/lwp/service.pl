#!/usr/bin/perl
# Keeps one LWP::RobotUA alive, for `conformance run --http`: perl service.pl PORT USER-AGENT.
# A call is a POST of {"url": ...}, and its reply is the body that LWP got.
use v5.36;
use Encode qw(encode);
use HTTP::Daemon;
use HTTP::Response;
use JSON::PP qw(decode_json);
use LWP::RobotUA;

my ( $port, $user_agent ) = @ARGV;
my $robot  = LWP::RobotUA->new( agent => $user_agent, from => 'bot@example.com' );
my $daemon = HTTP::Daemon->new( LocalAddr => '127.0.0.1', LocalPort => $port, ReuseAddr => 1, Listen => 64 )
  or die "cannot listen on port $port: $@\n";
$robot->delay(0);    # the constructor takes a delay of 0 for its default, a minute

local $SIG{PIPE} = 'IGNORE';    # a caller may hang up
while ( my $client = $daemon->accept ) {
    my $call = $client->get_request or next;
    my $page = $robot->get( decode_json( $call->content )->{url} );
    $client->send_response( HTTP::Response->new( 200, 'OK', [], encode( 'UTF-8', $page->decoded_content // q{} ) ) );
}
