// This module builds only in the workspace, which gives it the root module and that module's dependencies.
module github.com/pitcrew/pitcrew/services/e2e

go 1.26.0

require (
	github.com/chromedp/cdproto v0.161.4
	github.com/chromedp/chromedp v0.24.8
	go.uber.org/goleak v1.3.0
)

require github.com/go-json-experiment/json v0.0.0-20260213210345-44df1a37e875 // indirect
