package fakeweb_test

import (
	"fmt"
	"log"

	"github.com/nodionbot/conformance/fakeweb"
)

func Example() {
	web, err := fakeweb.New(fakeweb.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer web.Close()

	// The first request gets a 503, and every later one the file.
	const url = "https://shop.test:8443/robots.txt"
	if err := web.Serve(url, fakeweb.Response{Status: 503}, fakeweb.Text("User-agent: *\nDisallow: /cart")); err != nil {
		panic(err)
	}
	for range 2 {
		response, err := web.Client().Get(url)
		if err != nil {
			panic(err)
		}
		response.Body.Close()
		web.Client().CloseIdleConnections()
	}

	for _, request := range web.Requests() {
		fmt.Println(request.Method, request.URL, request.Status)
	}
	// Output:
	// CONNECT shop.test:8443 200
	// GET https://shop.test:8443/robots.txt 503
	// CONNECT shop.test:8443 200
	// GET https://shop.test:8443/robots.txt 200
}
