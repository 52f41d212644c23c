"""What the commands share. It is apart from them because Scrapy takes each module there for one."""
