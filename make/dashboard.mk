# Both need Chromium: on PATH as chromium, or named by CHROMIUM.
DASHBOARD_TEST := daemon/dashboard/test

.PHONY: test-dashboard screenshot

test-dashboard: build $(DASHBOARD_TEST)/node_modules/.package-lock.json ## Drive the dashboard in headless Chromium
	BDSL="$(CURDIR)/bin/bdsl" node --test $(DASHBOARD_TEST)/*.test.js

screenshot: build $(DASHBOARD_TEST)/node_modules/.package-lock.json ## Retake docs/dashboard.png (needs pngquant)
	BDSL="$(CURDIR)/bin/bdsl" node $(DASHBOARD_TEST)/screenshot.js docs/dashboard.png
	pngquant --force --nofs --strip --ext .png docs/dashboard.png

$(DASHBOARD_TEST)/node_modules/.package-lock.json: $(DASHBOARD_TEST)/package-lock.json
	cd $(DASHBOARD_TEST) && npm ci --no-audit --no-fund
