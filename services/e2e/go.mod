module github.com/pitcrew/pitcrew/services/e2e

go 1.26.0
