git config --global user.name Ada
git config --global user.email ada@example.org
git init ~/code/billing
git -C ~/code/billing commit --allow-empty -m "Retry three times"
