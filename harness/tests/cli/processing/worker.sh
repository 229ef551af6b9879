# The parts of a worker in bash. The arguments are Redis's port and the handler's URL.
. ./redis.sh
handler=${2#http://}
handler_address=${handler%%/*}
handler_port=${handler_address#*:}

# Sets `event`, or fails if none comes.
take() {
    redis BLPOP events 0.2 || exit 1
    [[ $reply == '*2'* ]] || return 1
    for _ in 1 2 3 4; do read -r event <&4; done
    event=${event%$'\r'}
}

# Posts a text, filled up to a size if one is given, and sets `status`.
post() {
    local size=${2:-${#1}}
    exec 5<>"/dev/tcp/127.0.0.1/$handler_port"
    printf 'POST /%s HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n%s' "${handler#*/}" "$size" "$1" >&5
    [ -z "$2" ] || head -c $((size - ${#1})) /dev/zero >&5
    read -r _ status _ <&5
    exec 5<&-
}

# A correct worker, at most once.
work() {
    trap "${1-stop=1}" TERM
    until [ "$stop" ]; do take && post "$event"; done
}
