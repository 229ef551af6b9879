// Pushes each line to a list with go-redis, with the default settings.
// Usage: driver ADDRESS PASSWORD DATABASE
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"

	"gopkg.in/redis.v5"
)

func main() {
	database, err := strconv.Atoi(os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	client := redis.NewClient(&redis.Options{Addr: os.Args[1], Password: os.Args[2], DB: database})
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		line := lines.Text()
		if err := client.RPush("events", line).Err(); err != nil {
			fmt.Println("nack", line, err)
		} else {
			fmt.Println("ack", line)
		}
	}
}
