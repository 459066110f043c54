apiVersion: v2
name: web
description: A web server and its Service
version: 0.1.0
