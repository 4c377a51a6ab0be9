touch "notified-$1"
