//! The alerts that wait to be posted, and the rate limit on posting them.
//!
//! The queue holds only the latest alert on each topic. So it cannot grow, and a webhook that comes back after
//! an outage hears how things stand, not the whole history.

use std::collections::VecDeque;
use std::time::Duration;

use super::alerts::Alert;
use crate::token_bucket::{Rate, TokenBucket};

/// Every attempt counts, since one that timed out may have been delivered.
const RATE: Rate = Rate { interval: Duration::from_secs(5 * 60), burst: 5 };

/// Slack allows a webhook one message a second.
const MIN_GAP: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Queue {
    waiting: VecDeque<Alert>,
    in_flight: Option<Alert>,
    bucket: TokenBucket,
    not_before: Duration,
}

impl Queue {
    pub fn push(&mut self, alert: Alert) {
        self.waiting.retain(|waiting| waiting.topic != alert.topic);
        self.waiting.push_back(alert);
    }

    /// When the next alert may be posted. `None` if none waits, or one is in flight.
    pub fn next_attempt(&self) -> Option<Duration> {
        let is_ready = self.in_flight.is_none() && !self.waiting.is_empty();
        is_ready.then(|| self.bucket.ready_at(RATE, 1).max(self.not_before))
    }

    /// Takes the alert to post now, if any. Call [`Self::finish`] with the outcome.
    pub fn start_next(&mut self, now: Duration) -> Option<Alert> {
        if self.next_attempt()? > now {
            return None;
        }
        self.bucket.spend(RATE, 1, 0, now);
        self.in_flight = self.waiting.pop_front();
        self.in_flight.clone()
    }

    /// Ends the attempt in flight. With `retry_after`, its alert is posted again unless it is obsolete by then.
    pub fn finish(&mut self, retry_after: Option<Duration>, now: Duration) {
        self.not_before = now + retry_after.unwrap_or(MIN_GAP);
        if let Some(alert) = self.in_flight.take()
            && retry_after.is_some()
            && self.waiting.iter().all(|waiting| waiting.topic != alert.topic)
        {
            self.waiting.push_front(alert);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::alerts::Topic;
    use super::*;

    fn alert(topic: Topic, text: impl ToString) -> Alert {
        Alert { topic, text: text.to_string(), at: Duration::ZERO }
    }

    fn start(queue: &mut Queue, second: u64) -> Option<String> {
        queue.start_next(Duration::from_secs(second)).map(|alert| alert.text)
    }

    #[test]
    fn an_alert_a_second_gives_five_posts_and_then_the_latest_every_five_minutes() {
        let mut queue = Queue::default();
        let mut posted = Vec::new();
        for second in 0..1000 {
            queue.push(alert(Topic::Reload, second));
            if let Some(text) = start(&mut queue, second) {
                posted.push(text);
                queue.finish(None, Duration::from_secs(second));
            }
        }
        assert_eq!(posted, ["0", "1", "2", "3", "4", "300", "600", "900"]);
    }

    #[test]
    fn a_failed_post_is_repeated_unless_there_is_later_news_on_its_topic() {
        let (mut queue, wait) = (Queue::default(), Some(Duration::from_secs(30)));
        queue.push(alert(Topic::Connection, "offline"));
        queue.push(alert(Topic::Storage, "full"));
        assert_eq!(start(&mut queue, 0).unwrap(), "offline");
        assert_eq!(start(&mut queue, 9), None, "one at a time");
        queue.finish(wait, Duration::from_secs(10));
        assert_eq!(start(&mut queue, 39), None);
        assert_eq!(start(&mut queue, 40).unwrap(), "offline");

        queue.push(alert(Topic::Connection, "online"));
        queue.finish(wait, Duration::from_secs(40));
        for (second, text) in [(70, "full"), (71, "online")] {
            assert_eq!(start(&mut queue, second).unwrap(), text);
            queue.finish(None, Duration::from_secs(second));
        }
        assert_eq!(queue.next_attempt(), None);
    }
}
